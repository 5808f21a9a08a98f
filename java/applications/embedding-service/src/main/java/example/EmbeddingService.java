package example;

import java.util.List;
import org.springframework.ai.embedding.EmbeddingModel;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** Turns a JSON list of texts into vectors. Start it with --spring.ai.ortbind.embedding.model. */
@SpringBootApplication
@RestController
public class EmbeddingService {
  private final EmbeddingModel model;

  EmbeddingService(EmbeddingModel model) {
    this.model = model;
  }

  public static void main(String[] arguments) {
    SpringApplication.run(EmbeddingService.class, arguments);
  }

  @PostMapping("/embed")
  List<float[]> embed(@RequestBody List<String> texts) {
    if (texts.contains(null)) {
      throw new ResponseStatusException(HttpStatus.BAD_REQUEST, "a text is null");
    }
    return model.embed(texts);
  }
}
